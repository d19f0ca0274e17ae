export { default } from "../agents/playwright.config.ts";
