// The data that Python writes into the pages: `analysis/report` for the report, and `analysis/sweep.py` for a sweep.

declare const Plotly: typeof import("plotly.js-dist-min");

interface ReportData {
  /** What the page calls its topics. */
  kind: "topic" | "theme";
  topics: Topic[];
  words: WordIndex;
  columns: Column[];
  /** By topic. Empty if the page holds no documents. */
  best: BestDocument[][];
  /** By topic, where there are columns: its share of the average document, and whether that says little. */
  average_shares?: number[];
  confused?: boolean[];
  documents?: number;
  passages?: number | null;
  /** The documents that were read, if not all. */
  sampled?: number | null;
  without_words?: number;
  /** False for an imported model whose topics were all given one size. */
  has_sizes: boolean;
  tokens: number | null;
  npmi: number | null;
  perplexity?: number | null;
  training: Training;
  paragraph: string;
  citations: string[];
  config: string | null;
  release: string;
  contents: string[];
  model_key: string;
  longest_label: number;
}

interface Topic {
  id: number;
  /** Its place in every list that is by topic. */
  index: number;
  label: string | null;
  share: number;
  npmi: number | null;
  exclusivity: number | null;
  flags: string[];
  /** Ids. */
  nearest: number | null;
  similar: number[];
  /** On the map, within ±1. */
  place: [number, number] | null;
  theme?: string;
  members?: string[];
  words: {
    rows: number[];
    tokens: number[];
    all_tokens: number[];
    probabilities: number[];
    /** For each step of relevance from 0 to 1: places in the lists above, the best first. */
    rankings: number[][];
  };
}

/** A word is known by its row. Its topics and their shares lie between its offset and the next. */
interface WordIndex {
  spellings: string[];
  tokens: number[];
  forms: string[];
  form_rows: number[];
  ignored: string[];
  offsets: number[];
  topics: number[];
  shares: number[];
  whole_share: number;
  smallest_match: number;
}

interface Column {
  name: string;
  is_date: boolean;
  /** `middle` is a period's, in years. */
  values: { label: string; middle: number | null; documents: number }[];
  /** Topics × values. A value with one document has no interval. */
  shares: number[][];
  lows: (number | null)[][];
  highs: (number | null)[][];
  without_value: number;
  rare_values: number;
  with_rare_values: number;
}

interface BestDocument {
  id: string;
  passage: string | null;
  proportion: number;
  excerpt: string;
  title: string;
  doi: string;
  details: [column: string, cell: string][];
}

interface Training {
  settled: boolean | null;
  reason: string;
  iteration: number;
  seconds: number;
  workers: number;
  phases: Record<string, number>;
  stages: { name: string; iteration: number[]; objective: number[] }[];
}

interface SweepScores {
  topics: number;
  used: number;
  perplexity: number;
  npmi: number | null;
  diversity: number;
  linked: number;
  flagged: number;
  stability?: number | null;
}

interface SweepData {
  recommended: number;
  reason: string;
  weak: boolean;
  seed_choices: number[];
  rows: (SweepScores & { best_run: string })[];
  trials: (SweepScores & { seed: number })[];
}
