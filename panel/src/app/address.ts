import { useSyncExternalStore } from 'react';

function subscribe(changed: () => void) {
  addEventListener('hashchange', changed);
  return () => removeEventListener('hashchange', changed);
}

/** `#/tickets/12?tab=diff`: every view has an address that can be shared. */
export function useAddress() {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  const [path = '', search] = hash.replace(/^#\/?/, '').split('?');
  const [page = '', item] = path.split('/');
  const query: Partial<Record<string, string>> = Object.fromEntries(new URLSearchParams(search));
  return { page, item, query };
}
