// Writes docs/commands.md and docs/settings.md from the server's catalog.
import { writeFileSync } from 'node:fs';
import { referencePages } from './pages';

for (const [path, text] of Object.entries(referencePages()))
  writeFileSync(new URL(`../../${path}`, import.meta.url), text);
