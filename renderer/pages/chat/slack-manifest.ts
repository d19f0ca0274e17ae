/** The JSON app manifest that a user pastes at api.slack.com/apps. */
export const SLACK_MANIFEST: string = JSON.stringify(
  {
    display_information: { name: "Plainsight", description: "Answer your coding agents' approval requests." },
    features: {
      app_home: {
        home_tab_enabled: false,
        messages_tab_enabled: true,
        messages_tab_read_only_enabled: false,
      },
      bot_user: { display_name: "Plainsight", always_online: false },
    },
    // A message event has only the sender's id. `users:read` gives the name that is confirmed during pairing.
    oauth_config: { scopes: { bot: ["chat:write", "im:history", "users:read"] } },
    settings: {
      event_subscriptions: { bot_events: ["message.im"] },
      interactivity: { is_enabled: true },
      socket_mode_enabled: true,
      org_deploy_enabled: false,
      token_rotation_enabled: false,
    },
  },
  undefined,
  2,
);
