<testsuite><testcase classname="a" name="adds" time="0.1"/>
<testcase classname="a" name="divides" time="0.2"><failure message="assert 1 == 2"/></testcase></testsuite>
