package io.weft.examples.spring;

import jakarta.jms.Message;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;

/** Sends an order to its own listener, and prints the answer. Nothing in it names Weft. */
@SpringBootApplication
public class ShopApplication {
  public static void main(String[] arguments) {
    SpringApplication.run(ShopApplication.class, arguments).close();
  }

  @JmsListener(destination = "orders")
  String confirm(String order) {
    return "Confirmed: " + order;
  }

  @Bean
  ApplicationRunner customer(JmsTemplate jms) {
    return arguments -> {
      Message answer =
          jms.sendAndReceive("orders", session -> session.createTextMessage("one loom"));
      System.out.println(answer == null ? "No answer" : answer.getBody(String.class));
    };
  }
}
