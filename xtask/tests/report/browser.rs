//! Drives headless Chromium over the DevTools protocol, which it speaks on two pipes.

use std::env;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;

const FLAGS: &str = "--headless --remote-debugging-pipe --disable-gpu --disable-quic \
    --no-first-run --disable-background-networking --disable-component-update --disable-sync";

/// One tab. `CHROMIUM` names the program, if that is not `chromium`.
pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    /// What the browser said unasked.
    events: Vec<Value>,
    _profile: TempDir,
}

impl Browser {
    /// Returns once `page` has loaded.
    pub fn open(page: &Path) -> Self {
        let profile = tempfile::tempdir().unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#]);
        command.arg(env::var_os("CHROMIUM").unwrap_or("chromium".into()));
        command.args(FLAGS.split(' ')).arg(format!("--user-data-dir={}", profile.path().display()));
        command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut tab = Self { process, replies, session: None, events: vec![], _profile: profile };

        let target = &tab.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"];
        let attach = json!({"targetId": target, "flatten": true});
        tab.session = Some(tab.call("Target.attachToTarget", attach)["sessionId"].take());
        for domain in ["Page", "Runtime", "Log", "Network"] {
            tab.call(&format!("{domain}.enable"), json!({}));
        }
        tab.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        tab.resize(1280, 800);
        tab.visit(page);
        tab
    }

    pub fn visit(&mut self, page: &Path) {
        self.events.retain(|event| event["method"] != "Page.loadEventFired");
        self.call("Page.navigate", json!({"url": format!("file://{}", page.display())}));
        while !self.events.iter().any(|event| event["method"] == "Page.loadEventFired") {
            let event = self.receive();
            self.events.push(event);
        }
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        let size =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", size);
    }

    /// Makes the system prefer `light` or `dark`.
    pub fn prefer(&mut self, scheme: &str) {
        let features = json!([{"name": "prefers-color-scheme", "value": scheme}]);
        self.call("Emulation.setEmulatedMedia", json!({"features": features}));
    }

    /// The value of a script, once the page has dealt with the events so far.
    #[track_caller]
    pub fn eval(&mut self, script: &str) -> Value {
        let expression = format!("new Promise(requestAnimationFrame).then(() => {script})");
        let query = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut reply = self.call("Runtime.evaluate", query);
        assert!(reply["exceptionDetails"].is_null(), "{reply}");
        reply["result"]["value"].take()
    }

    /// The text of each element in sight that `selector` matches.
    #[track_caller]
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let all = format!("[...document.querySelectorAll({selector:?})]");
        let texts = format!("{all}.filter(it => it.checkVisibility()).map(it => it.textContent)");
        serde_json::from_value(self.eval(&texts)).unwrap()
    }

    /// Presses keys one after the other: characters, or names such as `Enter`.
    pub fn press(&mut self, keys: &str) {
        for key in keys.split(' ') {
            let (text, code) = match key {
                "Tab" => ("", 9),
                "Enter" => ("\r", 13),
                _ if key.len() == 1 => (key, 0),
                _ => ("", 0),
            };
            for (kind, text) in [("keyDown", text), ("keyUp", "")] {
                let event =
                    json!({"type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code});
                self.call("Input.dispatchKeyEvent", event);
            }
            self.eval("0");
        }
    }

    /// What is in sight, as PNG.
    pub fn picture(&mut self) -> Vec<u8> {
        let reply = self.call("Page.captureScreenshot", json!({}));
        BASE64_STANDARD.decode(reply["data"].as_str().unwrap()).unwrap()
    }

    /// Checks that no script failed, nothing was refused, and only the page itself was fetched.
    #[track_caller]
    pub fn assert_calm(&self) {
        let is_trouble = |event: &&Value| match event["method"].as_str().unwrap_or_default() {
            "Runtime.exceptionThrown" | "Log.entryAdded" => true,
            "Network.requestWillBeSent" => {
                let url = event["params"]["request"]["url"].as_str().unwrap();
                !(url.starts_with("data:") || url.starts_with("file:") && url.ends_with(".html"))
            }
            _ => false,
        };
        assert_eq!(self.events.iter().find(is_trouble), None);
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let mut request = json!({"id": 1, "method": method, "params": params});
        self.session.iter().for_each(|session| request["sessionId"] = session.clone());
        let input = self.process.stdin.as_mut().unwrap();
        input.write_all(format!("{request}\0").as_bytes()).expect("Chromium should be running");
        loop {
            let mut message = self.receive();
            if message["id"] == 1 {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    fn receive(&mut self) -> Value {
        let mut message = Vec::new();
        self.replies.read_until(0, &mut message).unwrap();
        message.pop().expect("Chromium should be running");
        serde_json::from_slice(&message).unwrap()
    }
}

/// Chromium ends when its input does.
impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}
