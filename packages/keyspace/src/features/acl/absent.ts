const ABSENT = new RegExp(
  `^(${[
    '(cluster|hotkeys|commandlog)(\\|[a-z-]+)?',
    'asking|readonly|readwrite|failover|restore-asking|trimslots',
    'ar(count|del|delrange|get|getrange|grep|info|insert|lastitems|len|mget|mset|next|op|ring|scan|seek|set)',
    'v(add|card|dim|emb|getattr|info|ismember|links|randmember|range|rem|setattr|sim)',
    'clusterscan|delifeq|client\\|(capa|import-source)|script\\|show',
  ].join('|')})$`,
);

/** What Redis or Valkey has, and an engine may lack. Their files may name it, so that the same ones load here. */
export function isAbsentCommand(fullName: string): boolean {
  return ABSENT.test(fullName);
}
