import { operatorProxy } from '../domain/address.js';

/** Node's `fetch` ignores the proxy variables. This sends the host's own requests, to GitHub and the models, through them. */
export async function useOperatorProxy(env: NodeJS.ProcessEnv): Promise<void> {
  const { http: httpProxy, https: httpsProxy, exempt } = operatorProxy(env);
  if (!httpProxy && !httpsProxy) return;
  const { EnvHttpProxyAgent, setGlobalDispatcher } = await import('undici');
  const noProxy = exempt === '*' ? exempt : `localhost,127.0.0.1,[::1],${exempt}`;
  setGlobalDispatcher(new EnvHttpProxyAgent({ httpProxy, httpsProxy, noProxy }));
}
