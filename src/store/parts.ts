// What all the parts of one store share.
import type { Exchange } from '../overlay/exchange.js';
import type { Overlay } from '../overlay/overlay.js';
import type { Router } from '../overlay/router.js';
import type { PeerCore } from '../peer/peer.js';
import type { Notary } from './notary.js';
import type { Settings } from './options.js';
import type { Placement } from './placement.js';
import type { Reporter } from './reporter.js';
import type { Vault } from './vault.js';

export interface Parts {
  readonly peer: PeerCore;
  readonly settings: Settings;
  readonly placement: Placement;
  readonly overlay: Overlay;
  readonly exchange: Exchange;
  readonly router: Router;
  readonly notary: Notary;
  readonly vault: Vault;
  readonly reporter: Reporter;
}
