// Persistence in the browser's IndexedDB. A write dispatches a "recordchange" event in the other tabs.
import { getElement } from "./dom.js";

const DATABASE_NAME = `minitree ${location.pathname.replace(/index\.html$/, "")}`;
const STORE_NAME = "slots";
const channel = new BroadcastChannel(DATABASE_NAME);
channel.onmessage = ({ data: key }) => dispatchEvent(new CustomEvent("recordchange", { detail: key }));
const databasePromise = openDatabase();

export const readRecord = (key) => runTransaction((store) => store.get(key));

export async function writeRecord(key, record) {
  await runTransaction((store) => store.put(record, key));
  channel.postMessage(key);
}

/** Deletes every record, and returns the deleted `[key, record]` pairs. */
export async function deleteAllRecords() {
  let keysRequest;
  let recordsRequest;
  await runTransaction((store) => {
    keysRequest = store.getAllKeys();
    recordsRequest = store.getAll();
    return store.clear();
  });
  const keys = keysRequest?.result ?? [];
  for (const key of keys) channel.postMessage(key);
  return keys.map((key, index) => [key, recordsRequest.result[index]]);
}

function openDatabase() {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(DATABASE_NAME);
    request.onupgradeneeded = () => request.result.createObjectStore(STORE_NAME);
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Returns the result of the request that `createRequest` makes on the store. On failure, shows a banner and returns undefined. */
async function runTransaction(createRequest) {
  try {
    const database = await databasePromise;
    const transaction = database.transaction(STORE_NAME, "readwrite");
    const request = createRequest(transaction.objectStore(STORE_NAME));
    transaction.commit(); // immediately, because the page may be about to unload
    await new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = reject;
    });
    getElement("unkept").hidden = true;
    return request.result;
  } catch {
    getElement("unkept").hidden = false;
  }
}
