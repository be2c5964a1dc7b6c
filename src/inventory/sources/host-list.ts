import { inspectPath } from '../../config/paths.ts';
import { expandHosts, parseAddress } from '../addresses.ts';
import type { InventorySource } from '../source.ts';

function single(entry: string): { names: string[]; port?: number } {
  const address = parseAddress(entry);
  return address && !address.host.includes('[') ? { names: [address.host], port: address.port } : { names: [entry] };
}

/** Hosts between commas, as in `-i web1,web2:2222`. */
export function hostList(withRanges: boolean): InventorySource {
  return {
    accepts: (source) => source.includes(',') && !inspectPath(source),
    load(source, { inventory }) {
      for (const entry of source
        .split(',')
        .map((part) => part.trim())
        .filter(Boolean)) {
        const { names, port } = withRanges ? expandHosts(entry) : single(entry);
        for (const name of names) if (!inventory.hosts.has(name)) inventory.addHost(name, 'ungrouped', port);
      }
    },
  };
}
