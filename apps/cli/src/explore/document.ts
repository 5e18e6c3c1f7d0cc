import { createHash } from 'node:crypto';
import { asBuffer, escapeHtml } from '../common/text';
import { SCRIPT, STYLE } from './bundle';
import type { SavedFile } from './saved-file';

const hashOf = (text: string) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

function fileElement({ name, stats, bytes }: SavedFile): string {
  const attributes = `data-name="${escapeHtml(name)}"${bytes ? '' : ` data-size="${stats.size}"`}`;
  return `<script id="file" type="application/octet-stream" ${attributes}>${bytes ? asBuffer(bytes).toString('base64') : ''}</script>`;
}

/** The whole explorer. Its policy lets it run its own script, and fetch nothing but a file that is too large to be inside it. */
export function explorerDocument(file?: SavedFile): string {
  const connect = file && !file.bytes ? "'self'" : "'none'";
  const policy = `default-src 'none'; script-src ${hashOf(SCRIPT)} 'wasm-unsafe-eval'; style-src ${hashOf(STYLE)}; img-src data:; worker-src blob:; connect-src ${connect}`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Russet explorer</title>
<style>${STYLE}</style>
</head>
<body>
<noscript>The explorer runs its engine in JavaScript.</noscript>
${file ? fileElement(file) : ''}
<script>${SCRIPT}</script>
</body>
</html>
`;
}
