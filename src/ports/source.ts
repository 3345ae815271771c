import type { FeedStatus, SetupProblem } from '../domain/operations/health.js';
import type { Sender, Trigger } from '../domain/trigger/trigger.js';

/** A Source's only way to the database: it stores its Triggers, cursors and health through this. */
export interface Intake {
  /** Stores Triggers, drops those seen before, and tells the router. Save a cursor only after this. */
  add(triggers: Trigger[]): Promise<void>;
  /** A Trigger that was stored earlier. */
  find(id: string): Promise<Trigger | undefined>;
  /** Whether the agent posted this message. */
  isOwn(thread: string, messageId: string): Promise<boolean>;
  /**
   * The Threads of a repository that live Tickets subscribe to, each with the time its Ticket last changed. There can
   * be thousands, so name the ones in question with `among`.
   */
  followed(repository: string, among?: string[]): Promise<{ thread: string; activeAt: string }[]>;
  /** The repositories that stored work belongs to, the most recently used first. */
  repositories(): Promise<string[]>;
  /**
   * Small JSON values that outlast a restart. Name one that has a Thread's words `<thread>:<name>`: it then goes when a
   * Ticket on that Thread is deleted and, for an issue or a pull request, when retention removes the Thread's Triggers.
   */
  cursor(key: string): Promise<unknown>;
  saveCursor(key: string, value: unknown): Promise<void>;
  cursorKeys(prefix: string): Promise<string[]>;
  /** Says how one feed (a repository, a connection) is doing. */
  report(status: FeedStatus): Promise<void>;
}

export interface Post {
  /** An idempotency key, which the Source puts in a hidden marker or hands to its service. */
  key: string;
  thread: string;
  /** The Trigger that this answers. An inline comment is answered in its review thread. */
  answers?: Trigger;
  /** The post only says that the real answer is still to come. */
  interim?: boolean;
  /** The post is a status comment, which `editStatus` keeps up to date. */
  isStatus?: boolean;
  text: string;
}

/** What a Source can recover of the original `Post` from one of the agent's own messages. */
export interface PostMetadata {
  /** The id that `send` gave, where that is not the message's. */
  postId?: string;
  keyHash?: string;
  /** The Trigger that the post answered, or null if it answered none. */
  answers?: { id: string; at: string } | null;
}

export interface ThreadHistory {
  title: string;
  url: string;
  /** What a reader sees beside the messages, such as labels, or that the Thread is closed. */
  facts?: string;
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
  /** The message's id, if a `send` of this post since `since` reached the service. Asked before a retry. */
  findSent(post: Post, since: Date): Promise<string | undefined>;
  /**
   * Replaces the text of a status comment. Gives false, and changes nothing, if a person has edited or deleted it.
   * A Source without this method gets no status comments.
   */
  editStatus?(post: Post, messageId: string, signal: AbortSignal): Promise<boolean>;
  /** Replaces the text of a post that is no status comment, whoever has edited it. Gives false if it is gone. */
  editPost?(post: Post, messageId: string, signal: AbortSignal): Promise<boolean>;
  /** The permanent id of the account or team that a Policy entry names, if it exists. */
  identify(entry: string): Promise<string | undefined>;
  /** The account ids that an identified entry stands for: itself, or a team's members. */
  members(entry: string, id: string): Promise<string[]>;
  canWrite(repository: string, sender: Sender): Promise<boolean>;
  /** The `DSH_SUPERAGENT_*` variables that this Source gives a Ticket which began with `request`. */
  variables(request: Trigger): Promise<Record<string, string>>;
  /** The Trigger for the message at `url`, stored or not. Undefined if the link is not this Source's. */
  lookUp?(url: string): Promise<Trigger | undefined>;
  /** Ends the sentence “To approve this plan, …”, where it should not just say to mention the agent. */
  howToApprove?(ticket: number): Promise<string>;
  /** The pictures of a message and of its Thread's opening post. */
  images?(trigger: Trigger): Promise<Picture[]>;
}
