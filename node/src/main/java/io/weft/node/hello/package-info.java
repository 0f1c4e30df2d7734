/** The node's side of the hello: its port, TLS, the login and the choice of a transport. */
@Internal
@NullMarked
package io.weft.node.hello;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
