import {
  integer,
  oneOf,
  type Setting,
  SettingError,
  type SettingType,
  setting,
  YES_OR_NO,
} from '@russet/keyspace/host';

const MAX_NAME_LENGTH = 255;

/** These go into reply lines that clients split at spaces and commas. */
function hostName(allowed: RegExp): SettingType<string> {
  return {
    parse(text) {
      if (text.length > MAX_NAME_LENGTH) throw new SettingError('Hostnames must be less than 256 characters');
      if (!allowed.test(text))
        throw new SettingError('Hostnames may only contain alphanumeric characters, hyphens or dots');
      return text;
    },
    format: (name) => name,
  };
}

function portSetting(name: string, summary: string): Setting<number> {
  return { name, type: integer(0, 65535), default: 0, summary };
}

export const isEnabled = setting({
  name: 'cluster-enabled',
  type: YES_OR_NO,
  default: false,
  access: 'startup',
  summary: 'Makes the server a cluster of one node, which has every slot.',
});

export const announcedIp = setting({
  name: 'cluster-announce-ip',
  type: hostName(/^[a-z\d.:-]*$/i),
  default: '',
  summary: 'The address that cluster clients are told, in place of the one that they connected to.',
});

export const announcedHostname = setting({
  name: 'cluster-announce-hostname',
  type: hostName(/^[a-z\d.-]*$/i),
  default: '',
  summary: 'A name that cluster clients are told beside the address.',
});

export const endpointType = setting({
  name: 'cluster-preferred-endpoint-type',
  type: oneOf('ip', 'hostname', 'unknown-endpoint'),
  default: 'ip',
  summary: 'Whether cluster clients are sent to the address, to the hostname, or only to the port.',
});

export const announcedPort = portSetting(
  'cluster-announce-port',
  'The port that cluster clients are told; 0 is `port`.',
);

export const announcedTlsPort = portSetting(
  'cluster-announce-tls-port',
  'The port that cluster clients on TLS are told; 0 is `tls-port`.',
);

export const CLUSTER_SETTINGS: Setting[] = [
  isEnabled,
  announcedIp,
  announcedHostname,
  endpointType,
  announcedPort,
  announcedTlsPort,
];
