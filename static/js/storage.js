/** Storage can be full or forbidden; the page must work without it. */
export function inStorage(action) {
  try {
    return action();
  } catch {
    return null;
  }
}
