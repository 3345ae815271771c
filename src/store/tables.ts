import type { Generated } from 'kysely';
import type { EvalResult, DecisionActions, OpenEval } from '../domain/eval/decision.js';
import type { Restore } from '../domain/eval/answered.js';
import type { Lesson } from '../domain/lessons/lesson.js';
import type { FeedStatus, Health, SetupProblem } from '../domain/operations/health.js';
import type { Outcome, Role, Stage } from '../domain/ticket/state.js';
import type { HostStatus, Leader, WaitingPost } from './status.js';

/** JSON and times are text, and flags are 0 or 1, so that SQLite and PostgreSQL take the same queries. */
type Json = string;

export interface UsageColumns {
  input_tokens: Generated<number>;
  cached_tokens: Generated<number>;
  output_tokens: Generated<number>;
  /** The dollars that `priced_tokens` cost. It is the whole cost only if those are all the tokens. */
  cost: Generated<number>;
  priced_tokens: Generated<number>;
}

/** The tables that hold JSON values under text keys, with the types of those keys and values. */
export interface KeyValueContents {
  /** What the install has only one of. */
  install: {
    id: string;
    paused: boolean;
    /** Null when all is set up, and missing before the first check. */
    setupProblem: SetupProblem | null;
    setupPassed: true;
    modelHealth: Health;
    modelTroubles: Record<string, Health>;
    leader: Leader;
    /** The latest Policy version that live Tickets were sent a note about. */
    announcedPolicy: number;
    restore: Restore;
    /** When the newest Trigger that retention has removed was stored. */
    triggerHorizon: string;
    /** The Temporal histories of release 0.1.0 have yet to be imported. */
    hasOldHistories: true;
  };
  /** How far each Source has read, under keys of its own choice. */
  cursors: Record<string, unknown>;
  feeds: Record<string, FeedStatus>;
  hosts: Record<string, HostStatus>;
  /** By host: until when it takes no new Ticket. */
  drains: Record<string, number>;
  waiting_posts: Record<string, WaitingPost>;
  /** Diffs on their way from a host to the API. They are too large for a Temporal payload. */
  diffs: Record<string, string>;
  /** By `ticket:host:port`: what a Ticket's commands were not allowed to reach. */
  refused_hosts: Record<string, true>;
  /** By `source:entry`: the accounts that an entry of the Policy's lists last stood for. */
  members: Record<string, string[]>;
  /** By `block:field`: the values that a variable gave to a setting, and the logins that it has taken away since. */
  applied_variables: Record<string, string[]>;
  dropped_logins: Record<string, string[]>;
  /** The optional setup checks that have passed at least once. */
  passed_checks: Record<string, true>;
  /** By `eval:policyVersion`, so that no retry pays for the router model again. */
  eval_results: Record<string, EvalResult>;
  decision_actions: Record<string, DecisionActions>;
  /** By Ticket: the lessons in its briefing, as they were then. */
  ticket_lessons: Record<string, Lesson[]>;
  /** By `ticket:step`: the steps at which a Ticket's directory was found missing. */
  lost_directories: Record<string, true>;
  /** By `ticket:endedAt`: when people were warned that unpushed work will be removed. */
  unpushed_warnings: Record<string, string>;
}

export interface Tables extends Record<keyof KeyValueContents, { key: string; value: Json; updated_at: string }> {
  settings: { name: string; value: Json; revision: number };
  policies: { version: number; value: Json; created_at: string };
  pins: { source: string; entry: string; account: string };
  instructions: { revision: number; config: Json; created_at: string };
  triggers: {
    seq: Generated<number>;
    id: string;
    repository: string;
    thread: string;
    body: Json;
    /** Which of the router's lanes takes it. */
    lane: string;
    /** What the router did with it, and why. Null until then. */
    routing: string | null;
    /** Retention leaves it alone. */
    kept: Generated<number>;
    created_at: string;
  };
  evals: {
    id: Generated<number>;
    key: string;
    thread: string;
    candidate: Json;
    phase: OpenEval['phase'];
    failures: Generated<number>;
  };
  decisions: {
    id: Generated<number>;
    key: string;
    repository: string;
    thread: string;
    decision: string;
    would_accept: number;
    evaluated_again: Generated<number>;
    body: Json;
    created_at: string;
  };
  tickets: UsageColumns & {
    id: Generated<number>;
    /** The key of the Eval that accepted it. */
    key: string;
    repository: string;
    name: string;
    title: string;
    thread: string;
    mandate: Json;
    /** Null until its first save. */
    checkpoint: Json | null;
    /** Of the run that may save, and the length of that run's history at its last save. */
    generation: Generated<number>;
    saved_at_event: Generated<number>;
    /** The numbers of its last delivery, and of the last that its checkpoint has taken in. */
    inputs: Generated<number>;
    applied: Generated<number>;
    stop_requested: Generated<number>;
    /** It needs a running workflow. */
    active: Generated<number>;
    awaits_model: Generated<number>;
    slot_claim: Json | null;
    /** The queuing for which it was last given a slot. */
    slot_granted: number | null;
    stage: Stage;
    outcome: Outcome | null;
    host: string | null;
    created_at: string;
    updated_at: string;
    first_pull_at: string | null;
    ended_at: string | null;
    /** The `ended_at` after which retention removed each. */
    directory_removed_for: string | null;
    transcript_removed_for: string | null;
  };
  subscriptions: { thread: string; ticket: number; role: Role };
  /** A Ticket's inputs, numbered from 1. */
  deliveries: { ticket: number; number: number; trigger_id: string; input: Json; distilled: Generated<number> };
  entries: { id: Generated<number>; ticket: number; transcript: string; key: string; body: Json; created_at: string };
  effects: { key: string; ticket: number | null; claimed_at: string; deadline: string; result: Json | null };
  posts: { thread: string; message_id: string; ticket: number | null; review_thread: string | null };
  lessons: {
    id: Generated<number>;
    /** In lower case, since a repository may be named in any. */
    repository: string;
    text: string;
    author: string;
    url: string;
    state: 'enabled' | 'disabled' | 'pending';
    replaces_id: number | null;
    replaces_text: string | null;
    revision: Generated<number>;
    /** 1 if a person gave or rewrote the text. */
    by_person: number;
    created_at: string;
  };
  daily_usage: UsageColumns & { day: string };
}
