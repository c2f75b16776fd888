// Caches that last for one call into the observer.

/** Counts calls into the observer. The page cannot change during one. */
let callNumber = 0;

/**
 * Remembers a function's results until the current call ends.
 * @template {object} K @template V @param {(key: K) => V} compute @returns {(key: K) => V}
 */
export function perCall(compute) {
  /** @type {WeakMap<K, V>} */
  let results = new WeakMap();
  let madeIn = 0;
  return (key) => {
    if (madeIn !== callNumber) results = new WeakMap();
    madeIn = callNumber;
    if (!results.has(key)) results.set(key, compute(key));
    return /** @type {V} */ (results.get(key));
  };
}

export function beginCall() {
  callNumber++;
}
