import { keepPreviousData, QueryClient, useMutation, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import type { Failure, State } from '../../../src/api/shapes';
import { t } from './language';

export type Issue = NonNullable<Failure['issues']>[number];

/** Status 0 means that nothing answered. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
    readonly issues: Issue[] = [],
  ) {
    super(message);
  }
}

declare module '@tanstack/react-query' {
  interface Register {
    defaultError: ApiError;
  }
}

// Always send requests: a browser that is offline can still reach a server on this machine.
export const queries = new QueryClient({
  defaultOptions: {
    queries: { retry: false, networkMode: 'always', refetchInterval: 3000 },
    mutations: { networkMode: 'always' },
  },
});

export async function call<Reply>(method: string, path: string, body?: unknown): Promise<Reply> {
  const token = sessionStorage.getItem('token');
  const unreachable = () => {
    throw new ApiError(t('The agent cannot be reached.', '无法连接到智能体。'), 0);
  };
  const response = await fetch(`orchestrator/api/${path}`, {
    method,
    headers: {
      'x-orchestrator-request': '1',
      'content-type': 'application/json',
      ...(token && { authorization: `Bearer ${token}` }),
    },
    body: body === undefined ? undefined : JSON.stringify(body),
    signal: AbortSignal.timeout(method === 'GET' ? 35_000 : 600_000),
  }).catch(unreachable);
  // An answer that is not JSON came from a reverse proxy, which means that the agent is down.
  const reply = await response.json().catch(unreachable);
  if (!response.ok) throw new ApiError(reply.error, response.status, reply.issues);
  return reply;
}

export function withQuery(path: string, query: Record<string, string | number | null | undefined>): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

/** A GET that is read again while its page is open. */
export function useLive<Reply>(path: string, refetchInterval: number | false = 3000) {
  const queryFn = () => call<Reply>('GET', path);
  const { data, error, isFetching } = useQuery({
    queryKey: [path],
    queryFn,
    refetchInterval,
    placeholderData: keepPreviousData,
  });
  // A query with no data forgets its error while it tries again, and the page would flicker.
  const [lasting, setLasting] = useState(error);
  if (!isFetching && error !== lasting) setLasting(error);
  return { data, error: lasting };
}

export function useAgentState() {
  return useLive<State>('state', 2000);
}

/** A write to the API. It stays pending until the page's data has been read again. */
export function useAction<Reply, Input = void>(act: (input: Input) => Promise<Reply>) {
  return useMutation({ mutationFn: act, onSettled: () => queries.invalidateQueries() });
}
