import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { messageOf, PermanentError } from '../../domain/errors.js';
import type { McpServer } from './settings.js';

const MAX_MESSAGE_BYTES = 10_000_000;
const STDERR_CHARACTERS = 2000;

function readCredential(env: NodeJS.ProcessEnv, variable: string): string {
  const value = env[variable]?.trim();
  if (!value) throw new PermanentError(`${variable} is not set in the agent’s environment.`);
  return value;
}

/** The SDK bounds a message on stdio, but not over HTTP. */
function boundedFetch(onFlood: () => void): (url: string | URL, init?: RequestInit) => Promise<Response> {
  return async (url, init) => {
    const response = await fetch(url, init);
    let bytes = 0;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        if ((bytes += chunk.length) <= MAX_MESSAGE_BYTES) return controller.enqueue(chunk);
        onFlood();
        controller.terminate();
      },
    });
    return response.body ? new Response(response.body.pipeThrough(counter), response) : response;
  };
}

/** Starts or reaches a server. A program gets the variables named for it, and no other credential of the host's. */
export async function connect(server: McpServer, env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<Client> {
  const { command, args, url, tokenVariable, secretVariables } = server;
  const client = new Client({ name: 'durable-superagent', version: '1' });
  let stderr = '';

  function createStdioTransport() {
    const credentials = Object.fromEntries(secretVariables.map((name) => [name, readCredential(env, name)]));
    const program = { command, args, env: { ...server.env, ...credentials } };
    const transport = new StdioClientTransport({ ...program, stderr: 'pipe', maxBufferSize: MAX_MESSAGE_BYTES });
    transport.stderr?.on('data', (chunk) => (stderr = (stderr + String(chunk)).slice(-STDERR_CHARACTERS)));
    return transport;
  }

  function createHttpTransport() {
    const headers = tokenVariable ? { authorization: `Bearer ${readCredential(env, tokenVariable)}` } : undefined;
    return new StreamableHTTPClientTransport(new URL(url), {
      requestInit: { headers },
      fetch: boundedFetch(() => void client.close()),
    });
  }

  // The SDK would keep listening to a signal, and cancel a request that is long over.
  const close = () => void client.close();
  signal.throwIfAborted();
  signal.addEventListener('abort', close);
  try {
    await client.connect(url ? createHttpTransport() : createStdioTransport());
    return client;
  } catch (error) {
    await client.close();
    throw new PermanentError(`${messageOf(signal.aborted ? signal.reason : error)} ${stderr}`.trim());
  } finally {
    signal.removeEventListener('abort', close);
  }
}
