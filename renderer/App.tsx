import { Keyboard } from "lucide-react";
import { Activity, type ReactNode } from "react";
import { getAriaKeyShortcuts, useShortcut } from "./keys.ts";
import { AgentsPage } from "./pages/AgentsPage.tsx";
import { HistoryPage } from "./pages/HistoryPage.tsx";
import { RulesPage } from "./pages/RulesPage.tsx";
import { SettingsPage } from "./pages/SettingsPage.tsx";
import { Banners } from "./components/Banners.tsx";
import { InactiveNotice } from "./components/InactiveNotice.tsx";
import { ShortcutsDialog } from "./components/ShortcutsDialog.tsx";
import { PendingRequestsBanner } from "./components/PendingRequestsBanner.tsx";
import { RequestsPage } from "./queue/RequestsPage.tsx";
import { closeTurnReview, navigateTo, type Page, postponeRequest, useAppStore } from "./state.ts";
import { CharacterTip } from "./text/CharacterTip.tsx";
import { TurnReviewPage } from "./turns/TurnReviewPage.tsx";

const PAGES: Record<Page, { title: string; Content: () => ReactNode }> = {
  requests: { title: "Requests", Content: RequestsPage },
  rules: { title: "Rules", Content: RulesPage },
  history: { title: "History", Content: HistoryPage },
  agents: { title: "Agents", Content: AgentsPage },
  settings: { title: "Settings", Content: SettingsPage },
};

export function App(): ReactNode {
  const turnReview = useAppStore((state) => (state.page === "turn-review" ? state.turnReview : undefined));
  const currentPage = useAppStore((state) =>
    state.page === "turn-review" ? state.turnReview!.previousPage : state.page,
  );
  const { Content } = PAGES[currentPage];
  const isShortcutsDialogOpen = useAppStore((state) => state.isShortcutsDialogOpen);
  const isFocused = useAppStore((state) => state.isFocused);
  useShortcut("help", () => setShortcutsDialogOpen(true));
  useShortcut("postpone", turnReview ? closeTurnReview : postponeRequest);
  return (
    <>
      <header className="top" data-inactive={isFocused ? undefined : ""}>
        <nav aria-label="Pages">
          {(Object.keys(PAGES) as Page[]).map((page) => (
            <Tab key={page} page={page} isCurrent={page === currentPage} />
          ))}
        </nav>
        {!isFocused && <InactiveNotice />}
        <button
          className="icon"
          aria-label="Keyboard shortcuts"
          title={isFocused ? "Keyboard shortcuts (F1)" : undefined}
          onClick={() => setShortcutsDialogOpen(true)}
        >
          <Keyboard aria-hidden />
        </button>
      </header>
      <main>
        <Banners />
        <PendingRequestsBanner />
        {/* History keeps its filters while one of its turns is reviewed. */}
        <Activity mode={turnReview ? "hidden" : "visible"}>
          {(!turnReview || currentPage === "history") && <Content />}
        </Activity>
        {turnReview && <TurnReviewPage key={turnReview.key} initialTarget={turnReview.target} />}
        <CharacterTip />
      </main>
      {isShortcutsDialogOpen && <ShortcutsDialog onClose={() => setShortcutsDialogOpen(false)} />}
    </>
  );
}

function setShortcutsDialogOpen(isShortcutsDialogOpen: boolean): void {
  useAppStore.setState({ isShortcutsDialogOpen });
}

function Tab({ page, isCurrent }: { page: Page; isCurrent: boolean }): ReactNode {
  const pendingCount = useAppStore((state) => (page === "requests" ? state.pendingRequests.length : 0));
  useShortcut(page, () => navigateTo(page));
  return (
    <button
      aria-current={isCurrent ? "page" : undefined}
      aria-keyshortcuts={getAriaKeyShortcuts(page)}
      onClick={() => navigateTo(page)}
    >
      {PAGES[page].title}
      {pendingCount > 0 && <span className="badge">{pendingCount}</span>}
    </button>
  );
}
