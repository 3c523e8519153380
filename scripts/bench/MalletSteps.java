import cc.mallet.topics.ParallelTopicModel;
import cc.mallet.types.InstanceList;
import java.io.File;
import java.util.Scanner;

/** Trains MALLET for as many iterations as each input line says, then saves its counts and prints the seconds. */
public class MalletSteps {
    public static void main(String[] arguments) throws Exception {
        ParallelTopicModel model = new ParallelTopicModel(Integer.parseInt(arguments[1]), 5.0, 0.01);
        model.addInstances(InstanceList.load(new File(arguments[0])));
        model.setNumThreads(Integer.parseInt(arguments[2]));
        model.setOptimizeInterval(0);
        model.setTopicDisplay(0, 0);
        model.printLogLikelihood = false;
        for (Scanner lines = new Scanner(System.in); lines.hasNextInt(); ) {
            model.setNumIterations(lines.nextInt());
            long started = System.nanoTime();
            model.estimate();
            double seconds = (System.nanoTime() - started) / 1e9;
            model.printTypeTopicCounts(new File(arguments[3]));
            System.out.println(seconds);
        }
    }
}
