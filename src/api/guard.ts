import { createHash, timingSafeEqual } from 'node:crypto';
import type { HttpBindings } from '@hono/node-server';
import type { Context, MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import { auth as basicCredentials } from 'hono/utils/basic-auth';
import { isLoopback } from '../domain/network/address.js';
import { PermanentError } from '../domain/errors.js';
import { isOwnAccount } from './peer.js';
import { REQUEST_HEADER } from './shapes.js';

export interface Listener {
  host: string;
  port: number;
  token?: string;
}

const OTHER_ACCOUNT =
  'Only the account that runs the agent may connect. To let others in, set SUPERAGENT_API_TOKEN and give them the token.';

function forbid(message: string): never {
  throw new HTTPException(403, { message });
}

const askedHost = (c: Context) => (c.req.header('host') ?? new URL(c.req.url).host).toLowerCase();

/** A name that was rebound to this machine still shows in `Host`. */
const isAskedByLoopback = (c: Context) => isLoopback(askedHost(c).replace(/:\d+$/, ''));

/** A request that came by no socket was made by this process itself. */
async function isFromOwner({ env }: Context): Promise<boolean> {
  return !env || isOwnAccount((env as HttpBindings).incoming.socket);
}

/** Keeps out other sites' pages and, where no token will be asked for, other accounts. */
export function ownSite({ host, port, token }: Listener): MiddlewareHandler {
  if (!token && !isLoopback(host)) {
    throw new PermanentError(
      `The API would listen on ${host} with no token. Set SUPERAGENT_API_TOKEN, or use 127.0.0.1.`,
    );
  }
  const ownOrigins = token ? [] : ['127.0.0.1', 'localhost', '[::1]'].map((name) => `http://${name}:${port}`);
  return async (c, next) => {
    if (!token && !isAskedByLoopback(c)) forbid(`Foreign Host. Use http://127.0.0.1:${port}.`);
    const [asked, origin] = [askedHost(c), c.req.header('origin')];
    if (origin !== undefined && ![`http://${asked}`, `https://${asked}`, ...ownOrigins].includes(origin)) {
      forbid('Requests from other sites are refused.');
    }
    if (!token && !(await isFromOwner(c))) forbid(OTHER_ACCOUNT);
    return next();
  };
}

const digest = (text: string) => createHash('sha256').update(text).digest();

/** The ways to send the token. A browser asks for `Basic` by itself, on pages that have no sign-in of their own. */
const SCHEMES = {
  Bearer: {
    read: (c: Context) => /^Bearer +(.+)$/i.exec(c.req.header('authorization') ?? '')?.[1],
    challenge: 'Bearer',
    message: 'Send the API token as Authorization: Bearer <token>.',
  },
  Basic: {
    read: (c: Context) => basicCredentials(c.req.raw)?.password,
    challenge: 'Basic realm="superagent"',
    message: 'Sign in with any name, and the API token as the password.',
  },
};
type Scheme = keyof typeof SCHEMES;

function requireToken(c: Context, token: string, scheme: Scheme): void {
  const { read, challenge, message } = SCHEMES[scheme];
  if (timingSafeEqual(digest(read(c) ?? ''), digest(token))) return;
  c.header('www-authenticate', challenge);
  throw new HTTPException(401, { message });
}

/** No form or image can send a custom header, and no other site's script may without a preflight. */
export function ownClient({ token }: Listener): MiddlewareHandler {
  return (c, next) => {
    if (c.req.header(REQUEST_HEADER) !== '1') forbid(`Send the header ${REQUEST_HEADER}: 1.`);
    if (token) requireToken(c, token, 'Bearer');
    return next();
  };
}

/** After `ownSite`, for clients that send no header of ours: all need the token but the owner, on a loopback listener. */
export function ownerOrToken({ host, token }: Listener, scheme: Scheme): MiddlewareHandler {
  return async (c, next) => {
    if (token && !(isLoopback(host) && isAskedByLoopback(c) && (await isFromOwner(c)))) requireToken(c, token, scheme);
    return next();
  };
}

export function atMost(megabytes: number): MiddlewareHandler {
  return bodyLimit({
    maxSize: megabytes * 2 ** 20,
    onError: (c) => c.json({ error: `The body is over the limit of ${megabytes} MB.` }, 413),
  });
}

/** Answers a guard's refusal as the API does. */
export function answerError(error: Error, c: Context): Response {
  return c.json({ error: error.message }, error instanceof HTTPException ? error.status : 503);
}
