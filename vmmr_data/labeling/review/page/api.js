// Requests to the server. This file's own address starts with the session token, and so do they.

const ROOT = new URL("..", import.meta.url);

export const GONE = "The server has stopped. Run vmmr-data review again and open its new address.";

async function request(path, options) {
  const response = await fetch(new URL(path, ROOT), options).catch(() => null);
  if (!response || response.status === 403) throw new Error(GONE);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export const get = (path) => request(path);

export const post = (path, content) =>
  request(path, { method: "POST", body: JSON.stringify(content) });

export const photoPath = (photo, part) => `photos/${encodeURIComponent(photo.id)}/${part}`;

export const pictureUrl = (photo, size) => new URL(photoPath(photo, size), ROOT).href;
