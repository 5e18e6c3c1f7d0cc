import colours from 'picocolors';
import type { Page, Place } from '../anatomy/model';
import { factText } from '../anatomy/sentences';
import { formatCount } from '../common/text';
import { faint } from './blocks';
import { columns } from './columns';
import { bar, section } from './sections';
import type { Inspection } from './sources';
import { structureSections } from './structures';

const NEARLY_FULL = 0.9;

function headroomSection({ headroom, outlook, thresholds }: Inspection): string[] {
  const rows = headroom.map(({ measure, used, limit, setting, outcome }) => {
    const share = limit > 0 ? used / limit : 1;
    const amount = `${formatCount(used)} of ${formatCount(limit)}`;
    return [
      measure,
      bar(share, share < NEARLY_FULL ? colours.green : colours.red),
      amount,
      `then ${outcome}`,
      faint(setting),
    ];
  });
  const source = thresholds === 'server' ? "by the server's settings" : 'by the default settings';
  return section('Next conversion', rows.length > 0 ? source : '', [
    ...columns(rows),
    ...(outlook ? [`  ${outlook}`] : []),
  ]);
}

function placesSection(places: Place[] = []): string[] {
  const rows = places.map(({ member, longitude, latitude, geohash }) => [
    colours.cyan(member),
    `longitude ${longitude.toFixed(6)}`,
    `latitude ${latitude.toFixed(6)}`,
    faint(geohash),
  ]);
  return section('Places', 'if these scores are geohashes', columns(rows));
}

/** Positions count from 0, as `--from` does. */
function pageLine({ from, count, total, unit }: Page): string {
  const next = from + count;
  const more = next < total ? ` For more: --from ${next}` : '';
  return `Shown: ${unit} ${formatCount(from)}–${formatCount(next - 1)} of ${formatCount(total)}.${more}`;
}

/** The lines that `russet inspect` prints. */
export function report(inspection: Inspection, showsHex: boolean): string[] {
  const { key, type, encoding, facts, page, structure, finding, places } = inspection;
  return [
    `${colours.bold(key)}  ${type === encoding ? type : `${type}, encoded as ${encoding}`}`,
    ...columns(Object.entries(facts).map(([name, value]) => [faint(name), factText(value)])),
    ...headroomSection(inspection),
    ...section('Look-up', '', finding ? [`  ${finding}`] : []),
    ...structureSections(structure, showsHex),
    ...placesSection(places),
    ...(page.count < page.total ? ['', faint(pageLine(page))] : []),
  ];
}
