// The one journey that every client takes. Its tests run in order, and each goes on from the state of the last.
import { describe, vi } from 'vitest';
import { findClient } from '../../../src/model/clients/index.ts';
import type { Adapter } from '../adapters/adapter.ts';
import { faultySetup } from './faulty-setup.ts';
import { hookedSetup } from './hooks.ts';
import { safeSetup } from './safe-setup.ts';

export function journey(adapter: Adapter): void {
  // The first run downloads the client. Each command has a limit of its own.
  vi.setConfig({ hookTimeout: 1_200_000, testTimeout: 600_000 });
  describe('a safe setup', () => safeSetup(adapter));
  describe('a faulty setup', () => faultySetup(adapter));
  if (findClient(adapter.profile).hooks) describe('a hooked setup', () => hookedSetup(adapter));
}
