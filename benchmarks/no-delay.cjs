// yaml-language-server waits 200 ms after each change, and no setting shortens that. This preload script does.
const setTimeoutAsShipped = globalThis.setTimeout;
globalThis.setTimeout = Object.assign(
  (callback, delay, ...rest) => setTimeoutAsShipped(callback, delay === 200 ? 0 : delay, ...rest),
  setTimeoutAsShipped,
);
