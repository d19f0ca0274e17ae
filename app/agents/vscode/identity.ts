/** VS Code has no manifest, since it is not connected: it runs the hooks that are installed for `hookOwners`. */
export const VSCODE = { id: "vscode", name: "VS Code", hookOwners: ["claude-code", "copilot"] };
