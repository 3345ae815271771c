/**
 * A `fetch` for a repository that may have been renamed. It repeats a write at the new address, where the standard one
 * would make a GET of it after a 301, and calls `onMove` after any redirect that was followed.
 */
export function createRedirectingFetch(onMove?: () => void): (url: string, init: RequestInit) => Promise<Response> {
  return async (url, init) => {
    const isWrite = init.method !== 'GET';
    const response = await fetch(url, isWrite ? { ...init, redirect: 'manual' } : init);
    if (response.redirected) onMove?.();
    if (!isWrite || ![301, 302, 307, 308].includes(response.status)) return response;
    await response.body?.cancel();
    const target = new URL(response.headers.get('location') ?? '', url);
    if (target.origin !== new URL(url).origin) throw new Error(`it redirects to ${target.origin}, which gets no token`);
    onMove?.();
    return fetch(target, { ...init, redirect: 'error' });
  };
}
