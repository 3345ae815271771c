import type { FeedStatus, SetupProblem } from '../domain/operations/health.js';
import type { Sender, Trigger } from '../domain/trigger/trigger.js';

/** What a Source is handed. It keeps nothing durable of its own. */
export interface Intake {
  /** Stores Triggers, drops those seen before, and tells the router. Save a cursor only after this. */
  add(triggers: Trigger[]): Promise<void>;
  /** A Trigger that was stored earlier. */
  find(id: string): Promise<Trigger | undefined>;
  /** Whether the agent posted this message. */
  isOwn(thread: string, messageId: string): Promise<boolean>;
  /** The Threads of a repository that live Tickets subscribe to, each with the time its Ticket last changed. */
  followed(repository: string): Promise<{ thread: string; activeAt: string }[]>;
  /** The repositories that stored work belongs to, the most recently used first. */
  repositories(): Promise<string[]>;
  /** Small JSON values that outlast a restart. */
  cursor(key: string): Promise<unknown>;
  saveCursor(key: string, value: unknown): Promise<void>;
  cursorKeys(prefix: string): Promise<string[]>;
  /** Says how one feed (a repository, a connection) is doing. */
  report(status: FeedStatus): Promise<void>;
}

export interface Post {
  /** Names this post for good, in its hidden marker or the Source's own idempotency key. */
  key: string;
  thread: string;
  /** The Trigger that this answers. An inline comment is answered in its review thread. */
  answers?: Trigger;
  /** It only says that the answer is still to come. */
  interim?: boolean;
  text: string;
}

/** What the agent's own message shows of the `Post` that it was, as far as its Source keeps that. */
export interface PostMetadata {
  /** The id that `send` gave, where that is not the message's. */
  postId?: string;
  keyHash?: string;
  /** Null if it was no answer. */
  answers?: { id: string; at: string } | null;
}

export interface ThreadHistory {
  title: string;
  url: string;
  /** The opening post and the latest messages, oldest first, as readers see them. `id` is the Trigger's, if it were one. */
  messages: ({ id: string; sender: Sender; text: string; at: string; own: boolean } & PostMetadata)[];
  /** How many were left out after the opening post. */
  omitted: number;
}

/** A picture for a model that can see, or why one is missing. */
export type Picture = { mediaType: string; data: Buffer } | { leftOut: string };

/**
 * Where Triggers come from and answers go.
 * Every method throws a `RetryableError` for what waiting may mend and a `PermanentError` for what it will not, and retries no write.
 * Credentials that are refused are a `SignInError`.
 */
export interface Source {
  /** The prefix of its Threads, and its key in the Policy. */
  readonly name: string;
  /** A longer message is refused to the model. */
  readonly maxWords?: number;
  /**
   * Checks credentials and settings for real. Once it finds no problem, no later message is missed.
   * With `everyFeed`, a feed that fails is a problem though the others could work without it.
   */
  check(options?: { everyFeed?: boolean }): Promise<SetupProblem | null>;
  /** Feeds the intake until `signal` aborts, following the settings as they change. */
  listen(signal: AbortSignal): Promise<void>;
  /** `latest` is how many messages after the opening post to give at most, if not the few that suit a prompt. */
  history(thread: string, latest?: number): Promise<ThreadHistory>;
  /** What a Trigger leaves out for its size or its age, such as the end of a failed job's log. */
  detail(trigger: Trigger): Promise<string | undefined>;
  /** Shows that a request was seen. Safe to repeat. */
  acknowledge(trigger: Trigger): Promise<void>;
  /** Sends once, within the life of `signal`, and gives the message's id. */
  send(post: Post, signal: AbortSignal): Promise<string>;
  /** The id of the message, if an attempt to send it since `since` was stored. */
  findSent(post: Post, since: Date): Promise<string | undefined>;
  /** The lasting id of a Policy entry, an account or a team, if there is one by that name. */
  identify(entry: string): Promise<string | undefined>;
  /** The account ids that an identified entry stands for: itself, or a team's members. */
  members(entry: string, id: string): Promise<string[]>;
  canWrite(repository: string, sender: Sender): Promise<boolean>;
  /** The `DSH_SUPERAGENT_*` variables that this Source gives a Ticket which began with `request`. */
  variables(request: Trigger): Promise<Record<string, string>>;
  /** The Trigger that a link to a message is or would be, if the link is this Source's. */
  lookUp?(url: string): Promise<Trigger | undefined>;
  /** The pictures of a message and of its Thread's opening post. */
  images?(trigger: Trigger): Promise<Picture[]>;
}
