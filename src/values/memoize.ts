const MAX_ENTRIES = 2000;

/** Remembers the results of a pure function, and forgets them all when there are too many. */
export function memoize<T extends object>(make: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => {
    let result = known.get(key);
    if (result === undefined) {
      if (known.size >= MAX_ENTRIES) known.clear();
      known.set(key, (result = make(key)));
    }
    return result;
  };
}
