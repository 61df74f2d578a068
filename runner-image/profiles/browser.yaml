# Debian's Chromium, for browser_step. Install it first, or name a --base that has it:
#   apt-get install --no-install-recommends chromium fonts-dejavu-core
name: browser
operations: [artifact_read, artifact_write, artifact_list, http_request, browser_step]
executables:
  - name: chromium
    path: /usr/lib/chromium/chromium
    execute: [/usr/lib/chromium/chrome_crashpad_handler]
    read: [/usr/lib/chromium]
    # For debugging Vulkan, and the helper of a sandbox that a runner can't use.
    exclude: [libVk*, "*.TOC", chrome-sandbox]
