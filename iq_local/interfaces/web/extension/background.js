// `openPanelOnActionClick` would open the panel too, but without granting `activeTab`.
chrome.action.onClicked.addListener((tab) => chrome.sidePanel.open({ windowId: tab.windowId }));
