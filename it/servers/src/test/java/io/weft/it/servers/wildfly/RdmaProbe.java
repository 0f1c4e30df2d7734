package io.weft.it.servers.wildfly;

import io.weft.rdma.verbs.Libraries;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/**
 * Loads the adapter's native code, as the transport does on a host with an RDMA device: on a thread
 * with the context loader of the adapter's connections.
 */
@WebServlet("/do/rdma")
public class RdmaProbe extends HttpServlet {
  private static final long serialVersionUID = 1;

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    Thread connection =
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().equals("weft-io"))
            .findAny()
            .orElseThrow();
    ClassLoader own = Thread.currentThread().getContextClassLoader();
    Thread.currentThread().setContextClassLoader(connection.getContextClassLoader());
    try {
      Libraries.load();
      response.getWriter().print("loaded");
    } catch (Libraries.Unavailable e) {
      response.getWriter().print(e.getMessage());
    } finally {
      Thread.currentThread().setContextClassLoader(own);
    }
  }
}
