// The responses of the HTTP API, as docs/api.md describes them. Times are epoch milliseconds.
import type {ExactNumber} from './json.js';

export type Numeric = number | ExactNumber;
export type Value = Numeric | string | boolean | null | Value[] | {[name: string]: Value};
export type Payload = Record<string, Value>;

export type WindowSpec =
  | {kind: 'Fixed'; sizeMillis: number; slideMillis: number}
  | {kind: 'Calendar'; size: string; slide: string}
  | {kind: 'Session'; gapMillis: number}
  | {kind: 'Total'}
  | {kind: 'Trailing'; horizonMillis: number; stepMillis: number};

export interface ValueDefinition {
  name: string;
  expression: string;
}

export interface Metric {
  name: string;
  from?: string[];
  where: string | null;
  by: string[];
  window: WindowSpec;
  values: ValueDefinition[];
  having: string | null;
  top: {n: number; by: string; per: string[]; ascending?: boolean} | null;
  live: boolean;
  latenessMillis: number;
  ttl: string | null;
  keep: string[];
  shape: 'windows' | 'sessions' | 'totals' | 'trailing' | 'latest';
  since: number | null;
  /** The server omits it if it is that of the pipeline; the stream's client fills it in. */
  zone: string;
}

export interface Definitions {
  pipeline: string;
  zone: string;
  metrics: Metric[];
}

export interface Bounds {
  start: number;
  end: number;
}

export interface Group {
  dimensionValue: string;
  label: string;
}

export interface Row extends Group {
  rank?: number;
  windowStart: number | null;
  windowEnd: number | null;
  closed: boolean;
  corrected: boolean;
  payload: Payload;
}

export type AbsenceReason = 'pending' | 'no-input' | 'no-match' | 'before-start' | 'expired' | 'empty' | 'filtered';

export interface Absence {
  reason: AbsenceReason;
  message: string;
}

export interface Results {
  window: Bounds | null;
  asOf?: number | null;
  state?: 'live' | 'stale' | 'incomplete';
  groups: number;
  /** Whether the counts of sessions are lower bounds. */
  atLeast?: boolean;
  rows: Row[];
  absence: Absence | null;
  warnings: string[];
}

export interface Card extends Results {
  metric: string;
  empty: Bounds | null;
  by: string;
  history: (Bounds & {closed: boolean; corrected: boolean; values: Record<string, Numeric>})[];
  earlierWindows: number;
}

export interface Table extends Results {
  window: (Bounds & {closed: boolean}) | null;
  previous: number | null;
  next: number | null;
  sort: string;
  order: 'asc' | 'desc';
  offset: number;
  total: number;
}

export interface SeriesPoint extends Bounds {
  closed: boolean;
  absence: AbsenceReason | null;
  results: ({corrected: boolean; rank?: number; payload: Payload} | null)[];
}

export interface Series {
  groups: Group[];
  points: SeriesPoint[];
  earlier: number;
  later: number;
  absence: Absence | null;
}

export interface Suggestions {
  total: number;
  groups: Group[];
}

export interface PipelineStatus {
  committedAt: number | null;
  counts: Record<'counted' | 'filtered' | 'duplicates' | 'deadLetters' | 'skipped', number> & {rejectedRows?: number};
  partitions: {unread: number}[];
  backfills: {metrics: string[]}[];
  redis: {lag: number | null; closedThrough: number | null};
  warnings: string[];
}

export type State =
  'connecting' | 'signed-out' | 'starting' | 'live' | 'catching-up' | 'rebuilding' | 'backfilling' | 'stale';

export interface StatusResponse {
  at: number;
  state: State;
  problem: string | null;
  status: PipelineStatus | null;
  waitsFor: string | null;
}

export interface DeadLetterSummary {
  /** Absent in the stream's dead letters. */
  id?: string;
  /** Null if it is unknown, and absent in the stream's dead letters. */
  resolved?: boolean | null;
  reason: string;
  detail: string;
  metrics: string[];
  topic: string;
  partition: number;
  offset: number;
  timestamp: number;
  excerpt: string;
}

export interface DeadLetterList {
  total: number;
  reasons: Record<string, number>;
  metrics: Record<string, number>;
  offset: number;
  before: string | null;
  uncounted: number;
  warning: string | null;
  deadLetters: DeadLetterSummary[];
}

export interface DeadLetter extends Omit<DeadLetterSummary, 'id' | 'excerpt'> {
  key?: string | null;
  keyBase64?: string;
  value?: string | null;
  valueBase64?: string;
  decoded?: Value;
  headers?: Value;
  headersBase64?: Value;
  eventIndex?: number;
  stream?: string;
  truncated?: boolean;
}

export interface GraphNode {
  id: string;
  kind: 'source' | 'table' | 'stream' | 'metric' | 'target';
  name: string;
  details: string[];
  rate: number | null;
  lag: number | null;
  time: number | null;
  waitsFor: string | null;
  problem: string | null;
}

export interface Graph {
  nodes: GraphNode[];
  edges: {from: string; to: string; label: string | null}[];
}
