import { expect } from "../harness.ts";
import { pairChat, pressButton, test as base, waitForCard } from "./fixture.ts";
import { startProxy } from "./loopback-proxy.ts";

const test = base.extend<{ proxy: Awaited<ReturnType<typeof startProxy>> }>({
  // oxlint-disable-next-line no-empty-pattern -- Playwright requires a destructuring pattern.
  proxy: async ({}, use) => {
    const proxy = await startProxy();
    await use(proxy);
    proxy.close();
  },
});

for (const name of ["Slack", "Discord"] as const) {
  test(`${name}: the WebSocket uses the proxy, also after its tunnel drops`, async ({
    proxy,
    stopped: app,
    launchWithChat,
  }) => {
    const chat = await launchWithChat(name, { http_proxy: proxy.url, NO_PROXY: "example.invalid" });
    const countWebSockets = () => proxy.tunnels.filter((protocol) => protocol === "websocket").length;
    await pairChat(app, name, chat);
    expect(proxy.tunnels).toContain("http");
    expect(countWebSockets()).toBe(1);

    const { answer } = app.ask("touch proxied");
    const card = await waitForCard(chat, "touch proxied");
    chat.recycleConnection();
    await expect.poll(countWebSockets, { timeout: 15_000 }).toBe(2);
    pressButton(chat, card, "Allow");
    expect(await answer).toMatchObject({ decision: "allow", by: "user" });

    proxy.dropTunnels();
    await expect.poll(countWebSockets, { timeout: 15_000 }).toBe(3);
  });

  test(`${name}: a host in NO_PROXY is reached directly`, async ({ proxy, stopped: app, launchWithChat }) => {
    const chat = await launchWithChat(name, { HTTP_PROXY: proxy.url, NO_PROXY: "example.invalid,127.0.0.1" });
    await pairChat(app, name, chat);
    expect(proxy.tunnels).toEqual([]);
  });
}
