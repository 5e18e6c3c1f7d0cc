import { readFileSync } from 'node:fs';
import { describe } from 'vitest';
import { replayRecordings } from '../../../tests/support/recorded';
import { json } from '../src/extension';

const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));

describe("Redis 8.8's replies", () => replayRecordings(JSON.parse(String(fixture('recorded.json'))), [json]));
