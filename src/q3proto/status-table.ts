const RULE = /^-[- ]+$/m;

/** The players' rows in what a server prints for `status`, each beginning with its slot. Undefined until it is whole. */
export function statusRows(status: string): string[] | undefined {
  const start = status.search(RULE);
  if (start < 0 || !status.endsWith('\n\n')) return undefined;
  return status.slice(start).match(/^ *\d{1,2} .*/gm) ?? [];
}
