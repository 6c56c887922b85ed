"""Write conversations into capture files. Both peers are scripts; no code of the product takes part.

    capture = Capture()
    peers = Tls(capture.connect(5671))
    amqp.publisher(peers, "/queues/orders")
    packet = peers.client(amqp.transfer(0, amqp.message(b"hello")))

Every carrier (Tcp, Tls, WebSocket) has client() and server(), which return the number of the last packet.
"""
