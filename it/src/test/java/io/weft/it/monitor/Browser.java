package io.weft.it.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.weft.node.metric.Json;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URLDecoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Headless Chromium, driven by WebDriver, which can resolve no name and so calls nobody. */
final class Browser implements AutoCloseable {
  private static final Pattern PORT = Pattern.compile("started successfully on port (\\d+)");
  private static final Pattern REQUEST =
      Pattern.compile("\\\\\"url\\\\\":\\\\\"([a-z]+://[^\\\\]*)");

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Process driver;
  private String address = "";

  /** Skips the test where Chromium is missing, except in CI. */
  Browser(Path folder) throws IOException, InterruptedException {
    String chromium = find("chromium");
    Path log = folder.resolve("chromedriver.log");
    driver =
        new ProcessBuilder(find("chromedriver"), "--port=0")
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      await().atMost(Watched.PATIENCE).until(() -> PORT.matcher(Files.readString(log)).find());
      address = "http://127.0.0.1:" + first(PORT, Files.readString(log)) + "/session";
      Map<String, Object> wanted =
          Map.of(
              "goog:chromeOptions", Map.of("binary", chromium, "args", flags(folder)),
              "goog:loggingPrefs", Map.of("performance", "ALL", "browser", "ALL"));
      String session = post("", Map.of("capabilities", Map.of("alwaysMatch", wanted)));
      address += "/" + first(Pattern.compile("\"sessionId\":\"(\\w+)\""), session);
    } catch (IOException | RuntimeException | AssertionError e) {
      close();
      throw e;
    }
  }

  private static String find(String program) {
    Optional<Path> found =
        Stream.of(System.getenv("PATH").split(File.pathSeparator))
            .map(folder -> Path.of(folder, program))
            .filter(Files::isExecutable)
            .findFirst();
    String missing =
        program + " is not on the PATH; on Debian, install chromium and chromium-driver";
    assumeTrue(found.isPresent() || "true".equals(System.getenv("CI")), missing);
    return found.orElseThrow(() -> new AssertionError(missing)).toString();
  }

  private static List<String> flags(Path folder) {
    List<String> flags =
        new ArrayList<>(
            List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--disable-dev-shm-usage",
                "--no-first-run",
                "--no-proxy-server",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--user-data-dir=" + folder.resolve("profile")));
    if (System.getProperty("user.name").equals("root")) {
      flags.add("--no-sandbox");
    }
    return flags;
  }

  private static String first(Pattern pattern, String text) {
    Matcher found = pattern.matcher(text);
    assertThat(found.find()).as("%s in %s", pattern, text).isTrue();
    return found.group(1);
  }

  String post(String command, Map<String, ?> arguments) throws IOException, InterruptedException {
    HttpResponse<String> answer =
        http.send(
            HttpRequest.newBuilder(URI.create(address + command))
                .POST(HttpRequest.BodyPublishers.ofString(Json.line(arguments)))
                .build(),
            HttpResponse.BodyHandlers.ofString());
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    return answer.body();
  }

  void open(String url) throws IOException, InterruptedException {
    post("/url", Map.of("url", url));
  }

  void setWidth(int width) throws IOException, InterruptedException {
    Map<String, Object> screen =
        Map.of("width", width, "height", 900, "deviceScaleFactor", 1, "mobile", false);
    post(
        "/goog/cdp/execute", Map.of("cmd", "Emulation.setDeviceMetricsOverride", "params", screen));
  }

  String evaluate(String expression) throws IOException, InterruptedException {
    String answer =
        post(
            "/execute/sync",
            Map.of("script", "return encodeURIComponent(" + expression + ")", "args", List.of()));
    return URLDecoder.decode(
        first(Pattern.compile("\"value\":\"(.*)\""), answer), StandardCharsets.UTF_8);
  }

  /** What a reader sees of each element that a selector finds, a line for each. */
  List<String> texts(String selector) throws IOException, InterruptedException {
    return evaluate(
            "[...document.querySelectorAll("
                + Json.line(selector)
                + ")].map(each => each.innerText.replace(/\\s+/g, ' ')).join('\\n')")
        .lines()
        .toList();
  }

  /** The addresses that pages have asked for since the last call. */
  List<String> requests() throws IOException, InterruptedException {
    return REQUEST
        .matcher(post("/se/log", Map.of("type", "performance")))
        .results()
        .map(each -> each.group(1))
        .toList();
  }

  /** The console's new entries, which include what the page's policy has refused. */
  String console() throws IOException, InterruptedException {
    return post("/se/log", Map.of("type", "browser"));
  }

  @Override
  public void close() {
    List<ProcessHandle> all =
        Stream.concat(driver.descendants(), Stream.of(driver.toHandle())).toList();
    all.forEach(ProcessHandle::destroyForcibly);
    driver.onExit().join();
  }
}
