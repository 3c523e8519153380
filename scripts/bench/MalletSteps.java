import cc.mallet.topics.ParallelTopicModel;
import cc.mallet.types.InstanceList;
import java.io.File;
import java.util.Scanner;

/**
 * Trains MALLET as `--optimize-interval 10` does, for as many iterations as each input line says. Then it saves the
 * counts, and prints the seconds and the learned beta.
 */
public class MalletSteps {
    public static void main(String[] arguments) throws Exception {
        ParallelTopicModel model = new ParallelTopicModel(Integer.parseInt(arguments[1]), 5.0, 0.01);
        model.setRandomSeed(Integer.parseInt(arguments[4]));
        model.addInstances(InstanceList.load(new File(arguments[0])));
        model.setNumThreads(Integer.parseInt(arguments[2]));
        model.setOptimizeInterval(10);
        model.setTopicDisplay(0, 0);
        model.printLogLikelihood = false;
        for (Scanner lines = new Scanner(System.in); lines.hasNextInt(); ) {
            int iterations = lines.nextInt();
            model.setNumIterations(iterations);
            long started = System.nanoTime();
            model.estimate();
            double seconds = (System.nanoTime() - started) / 1e9;
            // Each call counts its iterations from 1, so it gets only what is left of the burn-in.
            model.setBurninPeriod(Math.max(0, model.burninPeriod - iterations));
            model.printTypeTopicCounts(new File(arguments[3]));
            System.out.println(seconds + " " + model.beta);
        }
    }
}
