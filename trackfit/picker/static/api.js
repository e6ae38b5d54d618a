// Requests to trackfit. A failure is thrown with a message for the user.

export async function request(path, method = "GET", body = undefined) {
  const options = { method, body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(path, options).catch(() => null);
  if (response?.ok) return response;
  if (response?.status === 422) throw new Error((await response.json()).error);
  if (response && response.status !== 403) throw new Error("trackfit failed. The terminal has the details.");
  throw new Error("The picker has stopped. Start trackfit pick again, and open the address that it prints.");
}

export const ask = async (...what) => (await request(...what)).json();

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// Runs `work` one call at a time.
export function inTurn(work) {
  let queue = Promise.resolve();
  return (...values) => (queue = queue.then(() => work(...values)));
}

// Like `inTurn`, but of the calls that are waiting only the last is made.
export function latestOnly(work) {
  let newest = 0;
  const run = inTurn((ticket, values) => ticket === newest && work(...values));
  return (...values) => run(++newest, values);
}
