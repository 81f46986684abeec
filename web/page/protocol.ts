// What the page asks the library, and what comes back. `src/notebook/` and `src/render/views/` are the other side.

/** A style's name, and text. */
export type Spans = [string, string][];

/** Links and stored scripts hold these, so fields are only ever added. */
export interface Switches {
  assume?: string[];
  cost?: string;
  engine?: string;
  dialect?: string;
  passesOff?: string[];
}

export interface Script {
  text: string;
  switches: Switches;
  /** The text of each file that it may load, by name. */
  files: Record<string, string>;
}

export interface Catalog {
  version: string;
  assumptions: { name: string; meaning: string }[];
  costs: string[];
  engines: string[];
  dialects: string[];
  formats: { name: string; ending: string }[];
  examples: { title: string; text: string }[];
  help: string;
}

export interface Complaint {
  severity: "error" | "warning";
  message: Spans;
  help: Spans | null;
}

/** A complaint at its place in the script. */
export interface Mark {
  from: number;
  to: number;
  severity: "error" | "warning";
  message: string;
}

export type Token = [from: number, to: number, style: string];

export interface Action {
  label: string;
  statement: string;
}

export interface Frame {
  number?: number;
  rule: string;
  expression?: Spans;
  details?: Spans;
  was?: string | null;
  sentence: string;
  caution?: string | null;
  verdict?: string | null;
  /** The statement that opens the step. */
  explain?: string;
}

export interface HeldBack {
  rule: string;
  text: string;
  needs: string[];
}

export interface Block {
  title: string;
  lines: { text: string; isMarked: boolean }[];
  successors: number[];
  isMarked: boolean;
}

export interface BlockFacts {
  in: string;
  out: string;
  isChanged: boolean;
}

export interface Observation {
  expression: string;
  type: string;
  value: string;
  bits: Spans;
}

export interface Steps {
  notes: string[];
  frames: Frame[];
  omission: string | null;
  remark: string;
  heldBack: HeldBack[];
}

export interface TraceView extends Steps {
  kind: "trace";
  result: string;
  type: string;
  afterword: string | null;
}

export interface OptimizationView extends Steps {
  kind: "optimization";
  passes: { name: string; steps: number; isOn: boolean }[];
  result: Spans;
  actions: Action[];
}

export interface StepperView {
  kind: "stepper";
  frames: Frame[];
  now: Spans;
  moves: { number: number; rule: string; change: Spans; statement: string }[];
  notes: string[];
  actions: Action[];
}

export interface CounterexampleView {
  kind: "counterexample";
  heading: string;
  inputs: Observation[];
  left: Observation[];
  right: Observation[];
  rest: Spans;
}

export interface DataflowView {
  kind: "dataflow";
  problem: Spans;
  blocks: Block[];
  rounds: { title: string; facts: BlockFacts[] }[];
}

export type View =
  | { kind: "text" | "note"; spans: Spans }
  | { kind: "file"; name: string; text: string }
  | { kind: "flow"; blocks: Block[]; actions: Action[] }
  | TraceView
  | OptimizationView
  | StepperView
  | CounterexampleView
  | DataflowView;

export interface Output {
  id: number;
  view: View | null;
  complaints: Complaint[];
  /** For what a loaded file's statement gave. */
  origin: { place: string; statement: Spans } | null;
}

export interface GraphNode {
  label: string;
  type: string;
  part: number;
  isMarked: boolean;
  isShared: boolean;
  centre: number;
  top: number;
  width: number;
  height: number;
}

export interface ExpressionInspection {
  kind: "expression";
  parts: { text: string; type: string | null; facts: string | null }[];
  /** Each with the parts that it lies in, outermost first. */
  pieces: { text: string; isMarked: boolean; parts: number[] }[];
  graph: { width: number; height: number; nodes: GraphNode[]; edges: string[] };
}

export type Inspection = ExpressionInspection | { kind: "flow"; blocks: Block[] };

export interface Cell {
  statement: Spans;
  outputs: Output[];
  marks: Mark[];
}

/** A built-in lesson has a name alone. */
export interface LessonSource {
  name: string;
  text?: string;
  files?: Record<string, string>;
}

export interface Question {
  kind: "exercise";
  name: string;
  text: Spans;
  lines: { label: string; code: Spans }[];
  form: Spans;
  isStepped: boolean;
}

export type LessonPart =
  { kind: "paragraph"; text: Spans } | { kind: "statement"; statement: Spans; outputs: Output[] } | Question;

export type Line = { kind: "typed"; text: string } | { kind: "hint" } | { kind: "solution" };

export type Response =
  | { kind: "mark" | "hint" | "remark" | "solution"; label: string; text: Spans; style?: string }
  | { kind: "position" | "experiment"; outputs: Output[] };

export type Ending = "solved" | "passed";

export type Change =
  | { kind: "pass"; lesson: string; exercise: string; isSolved: boolean }
  | { kind: "finish"; lesson: string }
  | { kind: "import"; text: string };

export interface ProgressReply {
  /** In the format of `progress.json`. */
  text: string;
  fault: { isNewer: boolean; reason: string } | null;
  lessons: { name: string; title: string; exercises: string[] }[];
  next: string | null;
}

export type FileKind =
  { kind: "lesson" | "progress" } | { kind: "script"; dialect?: string } | { kind: "loaded"; statement: string };

type Nothing = Record<never, never>;

/** For each kind of request, its fields and its reply. */
export interface Exchanges {
  catalog: [Nothing, Catalog];
  start: [{ document: Script; width: number }, { tokens: Token[]; places: [number, number][]; kept: Mark[][] }];
  next: [Nothing, Cell | null];
  complete: [{ line: string; offset: number }, { typed: number; words: string[] } | null];
  typeAt: [{ offset: number }, { text: string; type: string } | null];
  inspect: [{ output: number; frame: number }, Inspection | null];
  aside: [{ output: number; statement: string; width: number }, Output[]];
  transcript: [{ document: Script; format: string }, string];
  classify: [{ name: string; text: string }, FileKind];
  lesson: [{ source: LessonSource; width: number }, { title: string; parts: LessonPart[] }];
  attempt: [
    { source: LessonSource; exercise: string; lines: Line[]; width: number },
    { responses: Response[]; ending: Ending | null; moves: string },
  ];
  answerFile: [{ source: LessonSource; answers: Record<string, string> }, string];
  progress: [{ stored: string | null; change?: Change }, ProgressReply];
}

/** A worker's first message is the compiled engine, and each later one a request as JSON. */
export type ToWorker = WebAssembly.Module | string;
/** It answers each request in turn. */
export type FromWorker = { json: string } | { crash: string };
