/** Node's `fetch` ignores the proxy variables. This sends the host's own requests, to GitHub and the models, through them. */
export async function useOperatorProxy(env: NodeJS.ProcessEnv): Promise<void> {
  const variable = (name: string): string | undefined => env[name] || env[name.toUpperCase()];
  const [httpProxy, httpsProxy] = ['http_proxy', 'https_proxy'].map((name) => {
    const url = variable(name);
    return !url || url.includes('://') ? url : `http://${url}`;
  });
  if (!httpProxy && !httpsProxy) return;
  const { EnvHttpProxyAgent, setGlobalDispatcher } = await import('undici');
  const exempt = variable('no_proxy') ?? '';
  const noProxy = exempt === '*' ? exempt : `localhost,127.0.0.1,[::1],${exempt}`;
  setGlobalDispatcher(new EnvHttpProxyAgent({ httpProxy, httpsProxy, noProxy }));
}
