package io.weft.ra.connect;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The adapter's class loader, with jffi's native stubs added. jffi looks for its own in the context
 * class loader.
 *
 * <p>The stubs cannot be on the class path: WildFly loads every native library that it sees in an
 * adapter, and crashes on those for other systems. So their jar is inside the adapter's.
 */
final class StubLoader extends ClassLoader {
  static final StubLoader INSTANCE = new StubLoader();

  private StubLoader() {
    super(StubLoader.class.getClassLoader());
  }

  @Override
  public @Nullable InputStream getResourceAsStream(String name) {
    InputStream jar =
        name.startsWith("jni/") ? StubLoader.class.getResourceAsStream("jffi-native.jar") : null;
    if (jar == null) {
      return super.getResourceAsStream(name);
    }
    try (ZipInputStream stubs = new ZipInputStream(jar)) {
      for (ZipEntry each = stubs.getNextEntry(); each != null; each = stubs.getNextEntry()) {
        if (each.getName().equals(name)) {
          return new ByteArrayInputStream(stubs.readAllBytes());
        }
      }
      return null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
