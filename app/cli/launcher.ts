#!/usr/bin/env node
import { loadChunk } from "../platform/chunk-loader.ts";

// The bundle of `index.ts`.
loadChunk("./main.cjs");
