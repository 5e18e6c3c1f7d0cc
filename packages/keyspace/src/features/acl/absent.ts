const ABSENT = [
  '(cluster|hotkeys|commandlog)(\\|[a-z-]+)?',
  'asking|readonly|readwrite|failover|restore-asking|trimslots',
  'v(add|card|dim|emb|getattr|info|ismember|links|randmember|range|rem|setattr|sim)',
  '(json|bf|cf|cms|topk|tdigest|ts|timeseries|_?ft|search)\\.\\w+(\\|\\w+)?',
  '@(json|bloom|cuckoo|cms|topk|tdigest|timeseries|search)',
  'clusterscan|delifeq|client\\|(capa|import-source)|script\\|show',
];

/** A command or category that Redis or Valkey has, and an engine may lack. Their files may name it, and must load here. */
export function isAbsentCommand(fullName: string): boolean {
  return new RegExp(`^(${ABSENT.join('|')})$`).test(fullName);
}
