/** Those of the store's next transactions, counted from 1, fail as SQLite's do on a full disk. */
export function failOnFullDisk(store, failing = [1]) {
  const { transaction } = store;
  const full = Object.assign(new Error('database or disk is full'), { code: 'SQLITE_FULL' });
  let count = 0;
  store.transaction = (work) => (failing.includes(++count) ? Promise.reject(full) : transaction(work));
}
