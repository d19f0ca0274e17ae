import { setTimeout as sleep } from "node:timers/promises";
import { FAKE_CHAT_STARTERS, pairChat, pressButton, test, waitForCard } from "../e2e/chat/fixture.ts";
import { startPlainsight } from "./running.ts";
import { createTimer, measureInterleaved, printMeasurement } from "./table.ts";

for (const name of Object.keys(FAKE_CHAT_STARTERS)) {
  test(`the cost of ${name}, and its time from press to release`, async ({
    stopped: app,
    launchWithChat,
  }) => {
    const chat = await launchWithChat(name);
    const measureIdleUsage = async () => {
      await app.quit();
      const running = await startPlainsight(app);
      await sleep(10_000);
      const cpuBefore = running.getCpuMs();
      await sleep(20_000);
      const usage = { cpu: (running.getCpuMs() - cpuBefore) / 200, megabytes: running.getMegabytes() };
      await running.stop();
      return usage;
    };
    const withoutChat = await measureIdleUsage();
    await app.launch();
    await pairChat(app, name, chat);
    let round = 0;
    const timePress = async () => {
      const command = `touch marker-${round++}.txt`;
      const { answer } = app.ask(command);
      const card = await waitForCard(chat, command);
      await sleep(600);
      return createTimer(() => {
        pressButton(chat, card, "Allow");
        return answer;
      })();
    };
    printMeasurement(`${name}: press to release`, ...(await measureInterleaved(9, [timePress])), "ms");
    const withChat = await measureIdleUsage();
    printMeasurement(`${name}: added memory`, withChat.megabytes - withoutChat.megabytes, "MB");
    printMeasurement(`${name}: idle CPU`, withChat.cpu, "% of a core");
  });
}
