// Writes docs/commands.md, docs/settings.md and the types of replies and settings from the server's catalog.
import { writeFileSync } from 'node:fs';
import { referencePages } from './pages';
import { typeFiles } from './types';

for (const [path, text] of Object.entries({ ...referencePages(), ...typeFiles() }))
  writeFileSync(new URL(`../../${path}`, import.meta.url), text);
