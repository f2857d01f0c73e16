from cgsh.cli import main

main(prog_name="cgsh")
