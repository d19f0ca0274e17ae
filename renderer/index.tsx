import "@fontsource/jetbrains-mono/400.css";
import "@fontsource/jetbrains-mono/700.css";
import "./styles/theme.css";
import "./styles/controls.css";
import "./styles/frame.css";
import "./styles/text.css";
import "./styles/queue.css";
import "./styles/review.css";
import "./styles/dialogs.css";
import "./styles/pages.css";
import "./styles/history.css";
import "./styles/restore.css";
import "./styles/sessions.css";
import "./styles/turns.css";
import { createRoot } from "react-dom/client";
import { App } from "./App.tsx";
import { connectToMain } from "./state.ts";

// Preload the font, so that the first command is not rendered in a fallback font.
for (const weight of [400, 700]) void document.fonts.load(`${weight} 1em "JetBrains Mono"`);
void connectToMain().then(() => createRoot(document.getElementById("root")!).render(<App />));
