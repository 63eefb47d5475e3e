export const byId = (id) => document.getElementById(id);

/** Strings become text nodes, here and in `fill`, so a name cannot bring markup. */
export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** What has not changed is left alone, or no text could be selected. */
export function fill(id, ...children) {
  const fresh = byId(id).cloneNode();
  fresh.append(...children);
  if (!fresh.isEqualNode(byId(id))) byId(id).replaceChildren(...fresh.childNodes);
}

/** Asks q3mesh to do something. Rejects with a sentence for the player. */
export async function act(name, fields = {}) {
  const request = { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(fields) };
  const response = await fetch(`actions/${name}`, request).catch(() =>
    Promise.reject(new Error('q3mesh does not answer.')),
  );
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}
