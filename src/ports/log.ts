type Write = (fields: object, message: string) => void;

/** The part of a logger that the product uses. */
export type Log = Record<'debug' | 'info' | 'warn' | 'error', Write>;
