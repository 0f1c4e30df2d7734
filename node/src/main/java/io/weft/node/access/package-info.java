/** The file of users, and who is at the other end of a link. */
@Internal
@NullMarked
package io.weft.node.access;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
