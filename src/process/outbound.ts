/** Node's `fetch` ignores the proxy variables and the system's authorities. This makes it reach the network as git does. */
export async function useOperatorProxy(env: NodeJS.ProcessEnv): Promise<void> {
  const { setGlobalDispatcher } = await import('undici');
  const { createDispatcher } = await import('../workspace/network/dispatcher.js');
  setGlobalDispatcher(createDispatcher(env));
}
